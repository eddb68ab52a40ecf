// The shop, the bank and the carrier are make-believe.
const CENTS = new Map([
  ['tea', 250],
  ['samovar', 90_000],
]);
const IN_STOCK = 10;
const COUNTRIES = ['CH', 'DE', 'FR'];

const done = (body) => ({ status: 200, body });
// An error with a name of its own is not retried, and a catch can match it.
const refuse = (errorType, cause) => ({ status: 422, body: { errorType, cause } });

exports.price = async ({ request }) => {
  const { item, quantity } = request.body ?? {};
  if (!CENTS.has(item)) return refuse('UnknownItem', `We sell ${[...CENTS.keys()].join(' and ')}.`);
  if (!Number.isInteger(quantity) || quantity < 1) return refuse('BadQuantity', 'Order at least 1.');
  return done({ cents: CENTS.get(item) * quantity });
};

exports.stock = async ({ request }) =>
  request.body?.quantity > IN_STOCK ? refuse('OutOfStock', `We have ${IN_STOCK}.`) : done({ warehouse: 'north' });

// A step may be called again after a crash, with the same key. Give the key to the bank, so that it charges once.
exports.charge = async ({ request }) =>
  done({ id: request.headers['idempotency-key'], cents: request.body.checks[0].cents });

exports.ship = async ({ request }) => {
  const { country, checks } = request.body;
  if (!COUNTRIES.includes(country)) return refuse('NoCarrier', `We ship to ${COUNTRIES.join(', ')}.`);
  return done({ from: checks[1].warehouse, to: country });
};

exports.refund = async ({ request }) => done({ payment: request.body.id, cents: request.body.cents });
