id: growth
question: By what percentage did revenue from paid orders grow from 2023 to 2024?
answer: 10.7
steps:
- Look at the table
- Sum the paid orders of each year
- Subtract
- Divide by 2023
- Answer
milestones:
- key: Paid revenue in 2023
  value: 22554.22
- key: Paid revenue in 2024
  value: 24967.0
- key: Increase in revenue
  value: 2412.78
  needs:
  - Paid revenue in 2023
  - Paid revenue in 2024
- key: Growth (%)
  value: 10.7
  needs:
  - Paid revenue in 2023
  - Increase in revenue
