/** The sum of a metric's series for one function, from the text of one or more scrapes. */
export function sumOf(scraped: string, family: string, fn: { name: string; namespace: string }): number {
  const labels = [`function_name="${fn.name}"`, `function_namespace="${fn.namespace}"`];
  return scraped
    .split('\n')
    .filter((line) => line.startsWith(`${family}{`) && labels.every((label) => line.includes(label)))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
