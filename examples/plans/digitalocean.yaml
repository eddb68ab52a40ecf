# DigitalOcean Functions: no fee for a call, but each counts as 100 ms or more.
name: digitalocean
currency: USD
perGbSecond: 0.0000185
freeGbSeconds: 90_000
minimumMs: 100
