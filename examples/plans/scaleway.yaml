# Scaleway Serverless Functions, which also charges for instances that are kept warm.
name: scaleway
currency: EUR
perMillionCalls: 0.15
perGbSecond: 0.000012
perWarmGbSecond: 0.0000036
freeCalls: 1_000_000
freeGbSeconds: 400_000
