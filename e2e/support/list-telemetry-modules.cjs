// Preloaded, it lists in the file MODULE_LIST the telemetry packages that a bundle loads. esbuild names each in a comment.
const { appendFileSync } = require('node:fs');

require('node:module').registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    const source = url.startsWith('file:') && loaded.source ? Buffer.from(loaded.source).toString() : '';
    const names = source.match(/(?<=node_modules\/)@(opentelemetry|grpc)\/[\w-]+/g) ?? [];
    appendFileSync(process.env.MODULE_LIST, [...new Set(names), ''].join('\n'));
    return loaded;
  },
});
