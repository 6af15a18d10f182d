"""Record the demo's tasks and runs from its orders.csv: `python scripts/record_demo.py [FOLDER]`.

The two agents are scripted, mistakes included, but each tool output is what the query really returned.
The gold values are computed apart from the agents' queries, in plain Python.
"""

import csv
import json
import sqlite3
import sys
from pathlib import Path

import yaml

DEMO = Path(__file__).resolve().parents[1] / "src" / "milepost" / "demo"
ORDERS = list(csv.DictReader((DEMO / "orders.csv").read_text(encoding="utf-8").splitlines()))
IN_2024 = "date LIKE '2024%'"


def amounts(year="", **wanted):
    return [float(o["amount"]) for o in ORDERS if o["date"].startswith(year) and wanted.items() <= o.items()]


def task(question, steps, *milestones):
    """A task whose answer is its last milestone. Each milestone is a key, a value and the positions of its inputs."""
    return {
        "question": question,
        "answer": milestones[-1][1],
        "steps": steps,
        "milestones": [
            {"key": key, "value": value} | ({"needs": [milestones[i][0] for i in needs]} if needs else {})
            for key, value, *needs in milestones
        ],
    }


def tasks():
    before, after = (sum(amounts(year, status="paid")) for year in ("2023", "2024"))
    by_shop = {shop: sum(amounts("2024", status="paid", shop=shop)) for shop in {o["shop"] for o in ORDERS}}
    best = max(by_shop, key=by_shop.get)
    placed, refunded = len(amounts("2024")), len(amounts("2024", status="refunded"))
    station = amounts(status="paid", shop="Station")
    return {
        "growth": task(
            "By what percentage did revenue from paid orders grow from 2023 to 2024?",
            ["Look at the table", "Sum the paid orders of each year", "Subtract", "Divide by 2023", "Answer"],
            ("Paid revenue in 2023", round(before, 2)),
            ("Paid revenue in 2024", round(after, 2)),
            ("Increase in revenue", round(after - before, 2), 0, 1),
            ("Growth (%)", round(100 * (after - before) / before, 1), 0, 2),
        ),
        "best-shop": task(
            "What percentage of 2024's revenue from paid orders came from the best shop?",
            ["Look at the table", "Rank the shops by paid revenue in 2024", "Sum all shops", "Divide", "Answer"],
            ("Best shop in 2024", best),
            ("Revenue of the best shop", round(by_shop[best], 2), 0),
            ("Total revenue in 2024", round(after, 2)),
            ("Share of the best shop (%)", round(100 * by_shop[best] / after, 1), 1, 2),
        ),
        "refunds": task(
            "What percentage of the orders placed in 2024 were refunded?",
            ["Look at the table", "Count the orders of 2024, and the refunded ones", "Divide", "Answer"],
            ("Orders in 2024", placed),
            ("Refunded orders in 2024", refunded),
            ("Refund rate (%)", round(100 * refunded / placed, 1), 0, 1),
        ),
        "average-order": task(
            "What was the average paid order at the Station shop, over both years?",
            ["Look at the table", "Count and sum the paid orders at Station", "Divide", "Answer"],
            ("Paid orders at Station", len(station)),
            ("Paid revenue at Station", round(sum(station), 2)),
            ("Average order", round(sum(station) / len(station), 2), 0, 1),
        ),
    }


class Run:
    """One run in OpenClaw's format, with one tool: SQL over the orders."""

    def __init__(self, model, question):
        self.model = model
        self.entries = [{"type": "session", "version": 1}]
        self.database = sqlite3.connect(":memory:")
        self.database.execute("CREATE TABLE orders (order_id INTEGER, date TEXT, shop TEXT, amount REAL, status TEXT)")
        self.database.executemany("INSERT INTO orders VALUES (:order_id, :date, :shop, :amount, :status)", ORDERS)
        self.add("user", question)

    def add(self, role, text, *blocks, **fields):
        message = {"role": role, "content": [{"type": "text", "text": text}, *blocks], **fields}
        self.entries.append({"type": "message", "message": message})

    def sql(self, text, query):
        call = {"type": "toolCall", "id": f"call_{len(self.entries)}", "name": "sql", "arguments": {"query": query}}
        self.add("assistant", text, call, model=self.model, stopReason="toolUse")
        cursor = self.database.execute(query)
        rows = cursor.fetchall()
        cells = [[column[0] for column in cursor.description], *([str(cell) for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        table = "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)
        self.add("toolResult", table, toolCallId=call["id"], toolName="sql", isError=False)
        return rows

    def compute(self, text, name, formula, decimals=1):
        return self.sql(text, f"SELECT round({formula}, {decimals}) AS {name}")[0][0]

    def answer(self, text):
        self.add("assistant", text, model=self.model, stopReason="stop")


def growth(run):
    """agent-a divides by the wrong year; agent-b counts refunded orders as revenue."""
    where = "WHERE status = 'paid' " if run.model == "agent-a" else ""
    (_, before), (_, after) = run.sql(
        "Now the revenue of each year.",
        f"SELECT substr(date, 1, 4) AS year, round(sum(amount), 2) AS revenue FROM orders {where}GROUP BY year",
    )
    increase = run.compute("The difference between the years:", "increase", f"{after} - {before}", 2)
    base = after if run.model == "agent-a" else before
    percent = run.compute("And as a percentage:", "growth_pct", f"100 * {increase} / {base}")
    run.answer(f"Revenue grew by {percent}%.")


def best_shop(run):
    """agent-a gives the other shops' share; agent-b takes the wrong year."""
    where = f"WHERE status = 'paid' AND date LIKE '{2024 if run.model == 'agent-a' else 2023}%'"
    (shop, revenue), *_ = run.sql(
        "I will rank the shops.",
        f"SELECT shop, round(sum(amount), 2) AS revenue FROM orders {where} GROUP BY shop ORDER BY revenue DESC",
    )
    [(total,)] = run.sql(
        f"{shop} is the best shop. Now all shops together.",
        f"SELECT round(sum(amount), 2) AS total_revenue FROM orders {where}",
    )
    part = f"({total} - {revenue})" if run.model == "agent-a" else revenue
    share = run.compute("Its share:", "share_pct", f"100 * {part} / {total}")
    run.answer(f"The best shop, {shop}, brought in {share}% of the revenue.")


def refunds(run):
    if run.model == "agent-b":
        run.sql("Which statuses are there?", "SELECT DISTINCT status FROM orders ORDER BY status")
    [(placed, refunded)] = run.sql(
        "I will count the orders of 2024.",
        f"SELECT count(*) AS orders, sum(status = 'refunded') AS refunded_orders FROM orders WHERE {IN_2024}",
    )
    rate = run.compute("The rate:", "refund_rate_pct", f"100.0 * {refunded} / {placed}")
    run.answer(f"{rate}% of the orders placed in 2024 were refunded.")


def average_order(run):
    if run.model == "agent-a":
        run.sql("How are the shops spelt?", "SELECT DISTINCT shop FROM orders ORDER BY shop")
    [(count, revenue)] = run.sql(
        "Now the paid orders at Station.",
        "SELECT count(*) AS paid_orders, round(sum(amount), 2) AS revenue FROM orders "
        "WHERE shop = 'Station' AND status = 'paid'",
    )
    average = run.compute("The average:", "average_order", f"{revenue} / {count}", 2)
    run.answer(f"The average paid order at Station was {average}.")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def record(folder):
    plays = {"growth": growth, "best-shop": best_shop, "refunds": refunds, "average-order": average_order}
    for name, gold in tasks().items():
        write(folder / "tasks" / f"{name}.yaml", yaml.safe_dump({"id": name} | gold, sort_keys=False, width=120))
        for agent in "ab":
            run = Run(f"agent-{agent}", gold["question"])
            run.sql("First a look at the data.", "SELECT * FROM orders LIMIT 3")
            plays[name](run)
            write(folder / "runs" / name / f"{agent}.jsonl", "".join(json.dumps(e) + "\n" for e in run.entries))


if __name__ == "__main__":
    record(Path(sys.argv[1]) if sys.argv[1:] else DEMO)
