import { has, sh } from '../shell/script.ts';

/** Sets "$@" to the server's Compose, whichever it has. */
export const FIND_COMPOSE = sh`if docker compose version >/dev/null 2>&1; then set -- docker compose
  elif ${has('docker-compose')}; then set -- docker-compose
  else echo 'Docker Compose is not installed on this server. Install its docker-compose-plugin package.' >&2; exit 127; fi`;
