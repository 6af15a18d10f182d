id: average-order
question: What was the average paid order at the Station shop, over both years?
answer: 641.43
steps:
- Look at the table
- Count and sum the paid orders at Station
- Divide
- Answer
milestones:
- key: Paid orders at Station
  value: 12
- key: Paid revenue at Station
  value: 7697.11
- key: Average order
  value: 641.43
  needs:
  - Paid orders at Station
  - Paid revenue at Station
