// A function of several files. It serves JSON to programs and a page to browsers.
import { pickQuote } from './lib/quotes.js';

export default async function quote({ request }) {
  const { text, source } = pickQuote();
  if (request.accepts('json', 'html') !== 'html') {
    return { status: 200, headers: { Vary: 'Accept' }, body: { text, source } };
  }
  const page = `<!doctype html><title>Quote</title><blockquote>${text}</blockquote><cite>${source}</cite>\n`;
  return { status: 200, headers: { Vary: 'Accept' }, body: page };
}
