const cents = new Map(Object.entries(require('./prices.json')));

module.exports = async ({ request }) => {
  const item = request.headers['x-fission-params-item'];
  if (!cents.has(item)) return { status: 404, body: { error: 'There is no such item.' } };
  return { status: 200, body: { item, cents: cents.get(item), currency: process.env.CURRENCY } };
};
