const MIB = 2 ** 20;

/** Of a record batch, as it is sent and once it is decompressed. Kafka's own default is 1 MiB. */
export const MAX_BATCH_BYTES = 16 * MIB;
/** What a fetch asks for. Kafka sends more if the first batch alone is larger. */
export const FETCH_BYTES = { perPartition: MIB, leastPerPartition: 16_384, inAll: 8 * MIB };
export const MAX_FETCH_RESPONSE_BYTES = MAX_BATCH_BYTES + MIB;
export const MAX_OTHER_RESPONSE_BYTES = 4 * MIB;
/** For one trigger, each of: responses that are still arriving, fetched batches, and decompressed batches. */
export const MAX_HELD_BYTES = 48 * MIB;
/** Of the messages that wait to be published. */
export const MAX_UNSENT_BYTES = 64 * MIB;
export const MAX_PARTITIONS = 4096;
export const MAX_BROKERS = 256;
export const MAX_HEADERS = 10_000;
/** To connect and sign in, and for an answer beyond the time that the request lets the broker wait. */
export const REQUEST_MS = 15_000;
