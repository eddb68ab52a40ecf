// Receives a webhook that is signed as GitHub signs them: an HMAC-SHA256 of the body, in X-Hub-Signature-256.
const { createHmac, timingSafeEqual } = require('node:crypto');

module.exports = async ({ request }) => {
  const secret = process.env.WEBHOOK_SECRET;
  if (!secret) return { status: 500, body: 'Set the variable WEBHOOK_SECRET on this function.\n' };

  // The signature covers the bytes that were sent. JSON.stringify(request.body) would give other bytes.
  const expected = Buffer.from(`sha256=${createHmac('sha256', secret).update(request.rawBody).digest('hex')}`);
  const given = Buffer.from(request.get('X-Hub-Signature-256') ?? '');
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
    return { status: 401, body: 'The signature does not match.\n' };
  }

  console.log('Received', request.get('X-GitHub-Event') ?? 'an event');
  return { status: 200, body: { verified: true } };
};
