/** How a runtime marks which call printed a line. Runtimes import this file, so it must import nothing. */

const TAGGED = /^\[call ([0-9a-f-]{36})\] /;

/** Goes in front of each line that a call prints. */
export function callTag(callId: string): string {
  return `[call ${callId}] `;
}

export function splitCallTag(line: string): { callId?: string; text: string } {
  const [tag, callId] = TAGGED.exec(line) ?? [];
  return tag && callId ? { callId, text: line.slice(tag.length) } : { text: line };
}
