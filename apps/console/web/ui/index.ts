import './controls.css';
import './layout.css';
import './states.css';
import './table.css';
import './text.css';
import './values.css';

export { Button } from './button.tsx';
export { Chart, type ChartProps, Legend, type Series } from './chart/chart.tsx';
export { ConfirmDialog } from './dialog.tsx';
export { Checkbox, SearchField, Segmented, Select, TextArea, TextField } from './fields.tsx';
export { Icon, type IconName } from './icon.tsx';
export { Card, Columns, Page, Tabs, Toolbar } from './layout.tsx';
export { LogLines } from './log-lines.tsx';
export { Empty, ErrorNotice, Hint, Loaded, Loading, Notice } from './states.tsx';
export { type Column, Table } from './table.tsx';
export { Command, CopyButton, TextBlock } from './text.tsx';
export { Toasts, toast } from './toast.tsx';
export { Badge, Facts, Meter, Stats, Time, type Tone } from './values.tsx';
