id: best-shop
question: What percentage of 2024's revenue from paid orders came from the best shop?
answer: 55.2
steps:
- Look at the table
- Rank the shops by paid revenue in 2024
- Sum all shops
- Divide
- Answer
milestones:
- key: Best shop in 2024
  value: Harbour
- key: Revenue of the best shop
  value: 13783.97
  needs:
  - Best shop in 2024
- key: Total revenue in 2024
  value: 24967.0
- key: Share of the best shop (%)
  value: 55.2
  needs:
  - Revenue of the best shop
  - Total revenue in 2024
