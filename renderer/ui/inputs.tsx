import { ChevronRight, Lock, type LucideIcon } from 'lucide-react';
import { Popover } from 'radix-ui';
import { type ComponentProps, type FormEvent, type ReactElement, type ReactNode, useId } from 'react';
import { Badge, Failure, Spinner } from './feedback.tsx';
import { Row } from './layout.tsx';

type ButtonProps = ComponentProps<'button'> & { kind?: 'primary' | 'danger' | 'quiet' };

export const Button = ({ kind, className = '', ...props }: ButtonProps): ReactElement => (
  <button type="button" className={`button ${kind ?? ''} ${className}`} {...props} />
);

export const IconButton = ({
  icon: Icon,
  label,
  ...props
}: ButtonProps & { icon: LucideIcon; label: string }): ReactElement => (
  <Button kind="quiet" className="icon" aria-label={label} title={label} {...props}>
    <Icon />
  </Button>
);

interface ConfirmProps {
  question: string;
  action: string;
  onConfirm(): void;
  /** The button that opens it. */
  children: ReactElement;
}

export const Confirm = ({ question, action, onConfirm, children }: ConfirmProps): ReactElement => (
  <Popover.Root>
    <Popover.Trigger asChild>{children}</Popover.Trigger>
    <Popover.Portal>
      <Popover.Content className="popover stack" align="end" sideOffset={6} collisionPadding={8} aria-label={action}>
        <p>{question}</p>
        <div className="actions">
          <Popover.Close asChild>
            <Button>Cancel</Button>
          </Popover.Close>
          <Popover.Close asChild>
            <Button kind="danger" onClick={onConfirm}>
              {action}
            </Button>
          </Popover.Close>
        </div>
      </Popover.Content>
    </Popover.Portal>
  </Popover.Root>
);

interface SettingProps<Value> {
  label: string;
  about?: string;
  value: Value;
  onChange(value: Value): void;
  /** By the administrator's policy. */
  isLocked?: boolean;
}

export const Lockable = ({ isLocked, children }: { isLocked?: boolean; children: ReactNode }): ReactElement => (
  <>
    {children}
    {isLocked && (
      <Badge>
        <Lock /> Set by your administrator
      </Badge>
    )}
  </>
);

export const Switch = ({ label, value, onChange, isLocked }: Omit<SettingProps<boolean>, 'about'>): ReactElement => (
  <button
    disabled={isLocked}
    type="button"
    role="switch"
    className="switch"
    aria-label={label}
    aria-checked={value}
    onClick={() => onChange(!value)}
  />
);

export const SwitchRow = ({ label, about, value, onChange, isLocked }: SettingProps<boolean>): ReactElement => (
  <Row title={<Lockable isLocked={isLocked}>{label}</Lockable>} about={about}>
    <Switch label={label} value={value} onChange={onChange} isLocked={isLocked} />
  </Row>
);

/** Saves on leaving the field or on Enter. An empty field means the default. */
export const NumberRow = ({
  label,
  about,
  value,
  onChange,
  isLocked,
}: SettingProps<number | undefined>): ReactElement => (
  <Row title={<Lockable isLocked={isLocked}>{label}</Lockable>} about={about}>
    <input
      disabled={isLocked}
      key={value}
      type="number"
      aria-label={label}
      placeholder="–"
      defaultValue={value}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      onBlur={({ currentTarget: field }) => {
        const typed = field.value === '' ? undefined : field.valueAsNumber;
        // The field shows what is saved, so a refused value does not linger in it.
        field.value = String(value ?? '');
        if (typed !== value) onChange(typed);
      }}
    />
  </Row>
);

export function Field({
  label,
  hint,
  ...input
}: ComponentProps<'input'> & { label: string; hint?: string }): ReactElement {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input id={id} aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && (
        <small id={`${id}-hint`} className="muted">
          {hint}
        </small>
      )}
    </div>
  );
}

interface FormProps {
  className?: string;
  onInput?(): void;
  /** Gets each named field's text, trimmed unless it is a password. Empty ones are left out. */
  onSubmit(fields: Record<string, string | undefined>, form: HTMLFormElement): void;
  children: ReactNode;
}

export function Form({ onSubmit, ...props }: FormProps): ReactElement {
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const entries = [...new FormData(event.currentTarget)].map(([name, value]) => [
      name,
      /password/i.test(name) ? String(value) : String(value).trim(),
    ]);
    onSubmit(Object.fromEntries(entries.filter(([, value]) => value)), event.currentTarget);
  };
  return <form onSubmit={submit} {...props} />;
}

interface FormActionsProps {
  label?: string;
  error?: string;
  isBusy: boolean;
  onCancel?(): void;
}

/** The end of a form. */
export const FormActions = ({ label = 'Save', error, isBusy, onCancel }: FormActionsProps): ReactElement => (
  <>
    <Failure of={error} />
    <div className="actions">
      <Button kind="primary" type="submit" disabled={isBusy}>
        {label}
      </Button>
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
      {isBusy && <Spinner label="Working" />}
    </div>
  </>
);

/** A select's options, by value. */
export const Options = ({ labels }: { labels: Record<string, string> }): ReactNode =>
  Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));

export const Unfold = ({
  isUnfolded,
  onChange,
}: {
  isUnfolded: boolean;
  onChange(isUnfolded: boolean): void;
}): ReactElement => (
  <Button
    kind="quiet"
    className="icon"
    aria-label="Details"
    title="Details"
    aria-expanded={isUnfolded}
    onClick={() => onChange(!isUnfolded)}
  >
    <ChevronRight className="chevron" />
  </Button>
);
