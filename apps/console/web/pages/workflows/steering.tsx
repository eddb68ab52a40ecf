import { useState } from 'preact/hooks';
import type { AnswerRequest, Callback, RunDetail } from '../../../src/contract/workflows.ts';
import { request } from '../../lib/api.ts';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { Button, ConfirmDialog, Notice, Segmented, TextArea, TextField, toast } from '../../ui/index.ts';
import { isUnderWay } from './runs.tsx';

interface SteeringProps {
  run: RunDetail;
  onChange(): void;
}

function useSteering({ run, onChange }: SteeringProps) {
  const namespace = useNamespace();
  return async (action: 'cancel' | 'resume' | 'answer', done: string, body?: AnswerRequest) => {
    await request(apiUrl(['namespaces', namespace, 'runs', run.name, action]), { method: 'POST', body });
    toast(done);
    onChange();
  };
}

export function RunActions(props: SteeringProps) {
  const { run } = props;
  const steer = useSteering(props);
  const [asking, setAsking] = useState<'cancel' | 'resume'>();
  const close = () => setAsking(undefined);
  return (
    <>
      {isUnderWay(run) && (
        <Button icon="close" busy={run.isCancelling} onClick={() => setAsking('cancel')}>
          Cancel the run
        </Button>
      )}
      {(run.phase === 'Failed' || run.phase === 'TimedOut') && (
        <Button icon="play" onClick={() => setAsking('resume')}>
          Resume
        </Button>
      )}
      {asking === 'cancel' && (
        <ConfirmDialog
          danger
          title={`Cancel ${run.name}?`}
          confirmLabel="End the run"
          onConfirm={() => steer('cancel', 'The run is being cancelled.')}
          onClose={close}
        >
          Its calls are aborted. No catch runs, so nothing is compensated, and it cannot be resumed.
        </ConfirmDialog>
      )}
      {asking === 'resume' && (
        <ConfirmDialog
          title={`Resume ${run.name}?`}
          confirmLabel="Resume"
          onConfirm={() => steer('resume', 'The run goes on.')}
          onClose={close}
        >
          It goes on from the step at which it stopped, and calls the present code. Steps that succeeded do not run
          again.
        </ConfirmDialog>
      )}
    </>
  );
}

const OUTCOMES = [
  { value: 'result', label: 'With a result' },
  { value: 'error', label: 'With an error' },
] as const;

function AnswerDialog({ callback, onClose, ...props }: SteeringProps & { callback: Callback; onClose(): void }) {
  const steer = useSteering(props);
  const [outcome, setOutcome] = useState('result');
  const [errorType, setErrorType] = useState('Rejected');
  const [document, setDocument] = useState('');
  const { label, state, branch } = callback;
  const fails = outcome === 'error';
  const send = () =>
    steer('answer', `Answered ${label}.`, { state, branch, document, ...(fails && { error: { name: errorType } }) });
  return (
    <ConfirmDialog title={`Answer ${label}`} confirmLabel="Send the answer" onConfirm={send} onClose={onClose}>
      <div class="stack">
        <div class="row">
          <Segmented label="Outcome" value={outcome} onChange={setOutcome} options={OUTCOMES} />
        </div>
        {fails && (
          <TextField label="The error's name, which a catch can match" value={errorType} onChange={setErrorType} />
        )}
        <TextArea
          label={fails ? 'Cause, as JSON' : 'Result, as JSON'}
          rows={5}
          placeholder={fails ? '"over budget"' : '{"approved": true}'}
          value={document}
          onChange={setDocument}
        />
      </div>
    </ConfirmDialog>
  );
}

export function Callbacks(props: SteeringProps) {
  const [answering, setAnswering] = useState<Callback>();
  return (
    <>
      {props.run.callbacks.map((callback) => (
        <Notice
          key={callback.label}
          tone="warn"
          title={`${callback.label} waits for an answer.`}
          action={
            <Button small aria-label={`Answer ${callback.label}`} onClick={() => setAnswering(callback)}>
              Answer
            </Button>
          }
        >
          The run goes on once it has one.
        </Notice>
      ))}
      {answering && <AnswerDialog {...props} callback={answering} onClose={() => setAnswering(undefined)} />}
    </>
  );
}
