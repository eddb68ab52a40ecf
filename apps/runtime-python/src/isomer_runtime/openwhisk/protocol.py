"""The names that packages/protocol/src/openwhisk.ts defines. A test holds the two together."""

ENVELOPE_HEADER = "x-fission-openwhisk-envelope"
OUTCOME_HEADER = "x-openwhisk-outcome"
ACTIVATION_ID_HEADER = "x-openwhisk-activation-id"
WEB_ROUTE_MARK = "/.web"

SUCCESS = 0
APPLICATION_ERROR = 1
DEVELOPER_ERROR = 2
OUTCOME_STATUSES = [200, 502, 500]

MAX_PAYLOAD_BYTES = 1024 * 1024
MAX_RESULT_BYTES = 1024 * 1024
MAX_LOG_BYTES = 256 * 1024
