apiVersion: fission.io/v1
kind: Workflow
metadata:
  name: order
spec:
  startAt: check
  timeout: 96h
  defaultRetry: { maxAttempts: 3, backoffBase: 1s }
  historyRetention: { maxAge: 168h }
  states:
    check:
      type: Parallel
      branches:
        - startAt: price
          states:
            price: { type: Task, function: { name: order-price }, end: true }
        - startAt: stock
          states:
            stock: { type: Task, function: { name: order-stock }, end: true }
      resultPath: $.checks
      next: is-large

    is-large:
      type: Choice
      choices:
        - { variable: "$.checks[0].cents", numericGreaterThan: 50000, next: approve }
      default: charge

    approve:
      type: Task
      callback: { timeout: 72h }
      resultPath: $.approval
      next: is-approved

    is-approved:
      type: Choice
      choices:
        - { variable: $.approval.approved, booleanEquals: true, next: charge }
      default: rejected

    charge:
      type: Task
      function: { name: order-charge }
      resultPath: $.payment
      next: ship

    ship:
      type: Task
      function: { name: order-ship }
      resultPath: $.shipment
      catch:
        - { errorType: Fission.All, resultPath: $.error, next: refund }
      end: true

    # Compensation: an order that was paid for and cannot be shipped is paid back.
    refund:
      type: Task
      function: { name: order-refund }
      inputPath: $.payment
      resultPath: $.refund
      next: refunded

    refunded: { type: Fail }
    rejected: { type: Fail }
