# AWS Lambda's prices for x86, as its own worked example has them. That example rounds the rate.
name: aws-lambda
currency: USD
perMillionCalls: 0.20
perGbSecond: 0.00001667
freeCalls: 1_000_000
freeGbSeconds: 400_000
---
# The same with the unrounded rate, and its tiers: 10% off from 6 billion GB-s in a month, and 20% off from 15 billion.
name: aws-lambda-tiered
currency: USD
perMillionCalls: 0.20
perGbSecond:
  - upTo: 6_000_000_000
    price: 0.0000166667
  - upTo: 15_000_000_000
    price: 0.000015
  - price: 0.0000133334
freeCalls: 1_000_000
freeGbSeconds: 400_000
