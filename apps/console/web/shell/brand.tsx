export function Brand() {
  return (
    <span class="brand">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="6" fill="#3b54d6" />
        <path d="M6.5 16.5l3.5-7 4 5 3.5-7" fill="none" stroke="#fff" stroke-width="1.5" stroke-linejoin="round" />
        <circle cx="6.5" cy="16.5" r="2.2" fill="#fff" />
        <circle cx="17.5" cy="7.5" r="2.2" fill="#fff" />
      </svg>
      Isomer
    </span>
  );
}
