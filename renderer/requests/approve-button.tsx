import type { ComponentProps, ReactElement } from 'react';
import { Button } from '../ui/inputs.tsx';

/** It never takes the focus by itself, and a held key or the second half of a double click does not press it. */
export const ApproveButton = ({ onClick, ...props }: ComponentProps<typeof Button>): ReactElement => (
  <Button
    onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
    onClick={(event) => event.detail < 2 && onClick?.(event)}
    {...props}
  />
);
