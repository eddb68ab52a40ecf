const MAX_QUOTED_CHARACTERS = 1000;

/** The `message` and `hint` of a JSON error, if the reply is one; and its text, unless that says nothing. */
export function explanationIn(reply: string): { message?: string; text: string } {
  const isBoilerplate = /^(\{\}$|<!doctype|<html)/i.test(reply.trim());
  const text = isBoilerplate ? '' : reply.trim().slice(0, MAX_QUOTED_CHARACTERS);
  try {
    const { message, hint } = JSON.parse(reply);
    if (typeof message !== 'string' || message === '') return { text };
    return { message: typeof hint === 'string' ? `${message} ${hint}` : message, text };
  } catch {
    return { text };
  }
}
