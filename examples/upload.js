// Describes each file of a multipart upload.
const { createHash } = require('node:crypto');

module.exports = async ({ request }) => {
  const form = await request.formData().catch(() => undefined);
  if (!form) return { status: 400, body: 'Send a form, for example with curl -F file=@photo.jpg.\n' };

  const files = [];
  for (const [field, value] of form) {
    if (typeof value === 'string') continue;
    const hash = createHash('sha256').update(await value.bytes());
    files.push({ field, name: value.name, type: value.type, size: value.size, sha256: hash.digest('hex') });
  }
  return { status: 200, body: { files } };
};
