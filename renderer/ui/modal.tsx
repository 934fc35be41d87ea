import type { ComponentProps, ReactElement } from 'react';

function asModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
  dialog?.querySelector('input')?.focus();
}

/** Open for as long as it is drawn. Esc, or a click beside it, calls `onClose`. */
export const Modal = ({ className, ...props }: ComponentProps<'dialog'>): ReactElement => (
  <dialog className={`modal ${className}`} closedby="any" ref={asModal} {...props} />
);
