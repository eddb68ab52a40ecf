// Each library loads on first use. Only `require` does that synchronously and is also followed by a bundler.
exports.libraries = {
  accepts: () => require('accepts'),
  clients: () => require('./services/clients.ts'),
  contentDisposition: () => require('content-disposition'),
  cookie: () => require('cookie'),
  encodeUrl: () => require('encodeurl'),
  fresh: () => require('fresh'),
  mime: () => require('mime-types'),
  openWhisk: () => require('./openwhisk/adapter.ts'),
  rangeParser: () => require('range-parser'),
  send: () => require('send'),
  sucrase: () => require('sucrase'),
  typeIs: () => require('type-is'),
  vary: () => require('vary'),
  ws: () => require('ws'),
};
