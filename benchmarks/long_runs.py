"""Seeded long runs for timing: 30 steps of data analysis whose tool output is in one of the common layouts."""

import json
import random

MIXED = ("csv", "frame", "json", "prose")
LAYOUTS = (*MIXED, "mixed", "chinese")
STEPS = 30
COLUMNS = ("depot", "region", "year", "orders", "revenue", "cost", "margin_pct", "staff")
REGIONS = ("Coast", "Highlands", "Lakes", "Plains", "Valley")


def _row(rng):
    depot = "".join(rng.choice(("ar", "bel", "cor", "dun", "el", "fen", "gar", "hol")) for _ in range(4)).title()
    revenue = round(rng.lognormvariate(14, 1.5), 2)
    cost = round(revenue * rng.uniform(0.5, 1.1), 2)
    margin = round(100 * (1 - cost / revenue), 2)
    return [
        depot,
        rng.choice(REGIONS),
        rng.randint(2015, 2024),
        rng.randint(20, 9000),
        revenue,
        cost,
        margin,
        rng.randint(3, 80),
    ]


def _written(layout, rows):
    """A command, and the rows as it would print them."""
    if layout == "csv":
        return "head -n 500 depots.csv", "\n".join(",".join(map(str, row)) for row in [COLUMNS, *rows])
    if layout == "json":
        return "cat depots.json", json.dumps([dict(zip(COLUMNS, row, strict=True)) for row in rows], indent=1)
    if layout == "frame":
        lines = [
            f"{index:<4}" + "".join(f"{cell:>14}" for cell in row) for index, row in [("", COLUMNS), *enumerate(rows)]
        ]
        return "python -c \"print(d.groupby(['depot', 'region', 'year']).sum().reset_index().to_string())\"", "\n".join(
            lines
        )
    if layout == "chinese":
        sentence = "{}仓库位于{}地区，{}年共接到订单{}笔，营业收入为{}元，营业成本为{}元，毛利率为{}%，在职员工{}人。"
        return "cat reviews.txt", "\n".join(sentence.format(*row) for row in rows)
    sentence = "The {} depot in the {} region took, in {}, {:,} orders worth {:,} at a cost of {:,}."
    sentence += " Its margin was {}% with {} staff."
    return "cat reviews.txt", "\n".join(sentence.format(*row) for row in rows)


def long_run(layout, size, seed):
    """The transcript and the task of a run with about `size` characters of tool output, which goes wrong halfway."""
    rng = random.Random(f"{layout} {size} {seed}")
    steps, seen = [], []
    for step in range(STEPS - 3):
        own = rng.choice(MIXED) if layout == "mixed" else layout
        count = size * 20 // ((STEPS - 3) * len(_written(own, [_row(rng) for _ in range(20)])[1])) + 2
        rows = [_row(rng) for _ in range(count)]
        seen.append(rng.choice(rows))
        steps.append((f"Looking at part {step + 1} of the data.", *_written(own, rows)))
    first, second = seen[5], seen[17]
    count, median = rng.randint(5, 40), round(rng.uniform(5, 30), 2)
    steps += [
        ("Now the filter.", "python -c \"print('eligible depots:', len(e))\"", f"eligible depots: {count}"),
        ("And the benchmark.", "python -c 'print(e.margin_pct.mean())'", f"{median * 1.08:.6f}"),
    ]
    messages = [{"role": "user", "content": [{"type": "text", "text": "How far is the margin from the median?"}]}]
    for index, (text, command, output) in enumerate(steps):
        call = {"type": "toolCall", "id": str(index), "name": "exec", "arguments": {"command": command}}
        messages.append({"role": "assistant", "content": [{"type": "text", "text": text}, call]})
        messages.append({"role": "toolResult", "toolCallId": str(index), "content": [{"type": "text", "text": output}]})
    messages.append({"role": "assistant", "content": [{"type": "text", "text": f"{first[6] - median * 1.08:.2f}"}]})
    milestones = {
        f"Region of {first[0]}": first[1],
        f"{first[0]} revenue in {first[2]}": first[4],
        f"{first[0]} margin in {first[2]} (%)": first[6],
        f"{second[0]} orders in {second[2]}": second[3],
        "Number of eligible depots": count,
        "Median margin of eligible depots (%)": median,
        "Difference (percentage points)": round(first[6] - median, 2),
    }
    steps_in_words = [f"{key}: {value}." for key, value in milestones.items()]
    task = {"id": layout, "answer": round(first[6] - median, 2), "steps": steps_in_words, "milestone": milestones}
    return "".join(json.dumps({"type": "message", "message": message}) + "\n" for message in messages), task
