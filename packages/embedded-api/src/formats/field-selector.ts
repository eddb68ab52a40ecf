import { badRequest } from '../status.ts';

export interface FieldRequirement {
  field: string;
  value: string;
  equal: boolean;
}

const TERM = /(?:\\.?|[^,\\])+/gs;
const REQUIREMENT = /^([^!=]*)(!=|==|=)((?:\\[\\,=]|[^\\=])*)$/s;

/** The requirements of a selector such as `metadata.name=hello,type!=Opaque`. A value escapes `\`, `,` and `=`. */
export function parseFieldSelector(text: string): FieldRequirement[] {
  return (text.match(TERM) ?? []).map((term) => {
    const [, field, operator, value] = REQUIREMENT.exec(term) ?? [];
    if (field === undefined || value === undefined) {
      throw badRequest(`invalid field selector ${JSON.stringify(term)}: expected field=value or field!=value`);
    }
    return { field, value: value.replaceAll(/\\(.)/g, '$1'), equal: operator !== '!=' };
  });
}
