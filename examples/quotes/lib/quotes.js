import { readFileSync } from 'node:fs';

// The package is the working directory, and this runs once for each instance.
const quotes = JSON.parse(readFileSync('quotes.json', 'utf8'));

export function pickQuote() {
  return quotes[Math.floor(Math.random() * quotes.length)];
}
