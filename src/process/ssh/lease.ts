/** The far end gives up this long after it sent the last heartbeat that was answered. */
export const LEASE_MS = 15_000;
/** By this long after the near end's last answer, the far end has given up and ended its processes. */
export const LAPSE_MS = LEASE_MS + 5_000;
