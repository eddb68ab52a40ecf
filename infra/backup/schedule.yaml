# Backs up the release's namespace to S3. The chart needs backup.enabled=true: see docs/backup.md.
apiVersion: k8up.io/v1
kind: Schedule
metadata:
  name: isomer
  namespace: fission
spec:
  backend:
    repoPasswordSecretRef: { name: isomer-backup, key: password }
    s3:
      endpoint: https://s3.eu-central-1.amazonaws.com
      bucket: isomer-backup
      accessKeyIDSecretRef: { name: isomer-backup, key: accessKeyId }
      secretAccessKeySecretRef: { name: isomer-backup, key: secretAccessKey }
  backup:
    # What happens between two of these is what a failure can lose.
    schedule: "0 * * * *"
    concurrentRunsAllowed: false
  # These two lock the repository, so they keep clear of the hour.
  prune:
    schedule: "20 2 * * *"
    retention: { keepHourly: 48, keepDaily: 14, keepWeekly: 8, keepMonthly: 12 }
  check:
    schedule: "20 3 * * 0"
  failedJobsHistoryLimit: 5
  successfulJobsHistoryLimit: 2
  # Only storage's user can read the archives.
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    seccompProfile: { type: RuntimeDefault }
