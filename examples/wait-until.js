// Answers at once and works on afterwards. The instance is kept until the work ends or the function's timeout passes.
const { setTimeout: sleep } = require('node:timers/promises');

async function sendReceipt(order) {
  await sleep(500); // Stands for a slow call to another service.
  console.log('Sent the receipt for order', order);
}

module.exports = async ({ request, waitUntil }) => {
  waitUntil(sendReceipt(request.query.order ?? '1'));
  return { status: 202, body: 'Accepted\n' };
};
