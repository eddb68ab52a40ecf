# IBM Cloud Functions, which ended in 2024: no fee for a call, and time in steps of 100 ms.
name: ibm-cloud-functions
currency: USD
perGbSecond: 0.000017
freeGbSeconds: 400_000
roundUpToMs: 100
