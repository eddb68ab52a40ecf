const { enableCompileCache, flushCompileCache } = require('node:module');
const { join } = require('node:path');

enableCompileCache(join(__dirname, '../../node_modules/.cache/isomer/compiled'));
// Node saves the cache on exit, and tests kill many of their processes.
setInterval(flushCompileCache, 1000).unref();
