import './releases.css';

/** How calls are shared between two sides, or all go to one. */
export function Split({ shares }: { shares: readonly { version: string; percent: number }[] }) {
  return (
    <div class="split">
      <div class="split-bar" aria-hidden="true">
        {shares.map(({ version, percent }) => (
          <div key={version} style={{ width: `${percent}%` }} />
        ))}
      </div>
      <ul>
        {shares.map(({ version, percent }) => (
          <li key={version}>
            {version} <strong>{percent}%</strong>
          </li>
        ))}
      </ul>
    </div>
  );
}
