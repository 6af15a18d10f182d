id: refunds
question: What percentage of the orders placed in 2024 were refunded?
answer: 31.9
steps:
- Look at the table
- Count the orders of 2024, and the refunded ones
- Divide
- Answer
milestones:
- key: Orders in 2024
  value: 47
- key: Refunded orders in 2024
  value: 15
- key: Refund rate (%)
  value: 31.9
  needs:
  - Orders in 2024
  - Refunded orders in 2024
