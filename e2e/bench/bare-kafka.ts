// The least that a Kafka trigger could do: kafkajs as it comes, and one POST for each message.
import { Agent, request } from 'node:http';
import kafkajs from 'kafkajs';

const [server = '', topic = '', partitions, url = ''] = process.argv.slice(2);
const agent = new Agent({ keepAlive: true });
const { hostname, port } = new URL(url);
const kafka = new kafkajs.Kafka({ brokers: [server], logLevel: kafkajs.logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: topic });

await consumer.subscribe({ topic, fromBeginning: true });
await consumer.run({
  partitionsConsumedConcurrently: Number(partitions),
  eachMessage: ({ message }) =>
    new Promise((resolve, reject) => {
      request({ hostname, port, method: 'POST', agent }, (reply) => reply.resume().on('end', resolve))
        .on('error', reject)
        .end(message.value);
    }),
});
