// TypeScript runs as it is, with no build step.
interface Context {
  request: { query: Record<string, string | string[] | undefined> };
}

interface Greeting {
  message: string;
}

export default async function greet({ request }: Context): Promise<{ status: number; body: Greeting }> {
  return { status: 200, body: { message: `Hello, ${request.query.name ?? 'world'}!` } };
}
