/*
 * The lease protocol for one message, which is enough: no message's row depends on another's.
 * Each d_step is one statement or transaction of the store. Time is left out: a lease may run out at any moment.
 *
 *   spin -a lease.pml && gcc -DSAFETY -o pan pan.c && ./pan
 *
 * Each of these flags to spin breaks the protocol, and the search must then fail:
 *   -DNO_FENCE        a receipt is good for any lease of its message
 *   -DNO_STATE_CHECK  a receipt is good even after it has been used
 *   -DREWIND_EPOCH    a redrive resets the epoch along with the attempts
 *   -DNO_EXPIRY       a lease that ran out is not due
 */

#define CONSUMERS 3
#define MAX_LEASES 6
#define MAX_REDRIVES 2
#define NOBODY 255

mtype = { queued, leased, done, dead };

/* The message's row. */
mtype state = queued;
bool lapsed;
byte epoch, attempts, failures;

/* What really happened. The store's decisions never depend on these. */
byte latest = NOBODY;      /* Who got the last lease, until it settles or crashes. */
byte leases, redrives, acks, kills;
byte cutShort;             /* Leases taken over since the last redrive. */

#ifdef NO_FENCE
#define ACCEPTS (state == leased)
#else
#ifdef NO_STATE_CHECK
#define ACCEPTS (receipt == epoch)
#else
#define ACCEPTS (state == leased && receipt == epoch)
#endif
#endif

#ifdef NO_EXPIRY
#define DUE (state == queued)
#else
#define DUE (state == queued || (state == leased && lapsed))
#endif

/* Only the latest lease changes the message, and only until it has settled. */
#define FENCED assert(latest == _pid)

inline settle(next) {
  FENCED;
  state = next;
  lapsed = false;
  latest = NOBODY
}

proctype Consumer() {
  byte receipt; /* 0 is none. It is kept after a settlement, as by a consumer that did not hear the answer. */
end:
  do
  :: d_step { /* lease */
       receipt == 0 && DUE && leases < MAX_LEASES ->
       if
       :: state == leased -> cutShort++
       :: else
       fi;
       state = leased; lapsed = false; epoch++; attempts++; receipt = epoch;
       latest = _pid; leases++
     }
  :: d_step { /* renew */
       receipt != 0 && ACCEPTS -> FENCED; lapsed = false
     }
  :: d_step { /* ack */
       receipt != 0 && ACCEPTS -> settle(done); acks++
     }
  :: d_step { /* kill */
       receipt != 0 && ACCEPTS -> settle(dead); failures++; kills++
     }
  :: d_step { /* retry */
       receipt != 0 && ACCEPTS -> settle(queued); failures++
     }
  :: d_step { /* release */
       receipt != 0 && ACCEPTS -> settle(queued); attempts--
     }
  :: d_step { /* Any of those is refused as stale, which never happens to the latest lease, lapsed or not. */
       receipt != 0 && !ACCEPTS -> assert(latest != _pid); receipt = 0
     }
  :: d_step { /* A crash, or a lease whose answer was lost. The consumer comes back knowing nothing. */
       receipt != 0 -> receipt = 0;
       if
       :: latest == _pid -> latest = NOBODY
       :: else
       fi
     }
  od
}

proctype World() {
end:
  do
  :: d_step { state == leased && !lapsed -> lapsed = true }
  :: d_step { /* redrive */
       state == dead && redrives < MAX_REDRIVES ->
       state = queued; attempts = 0; failures = 0;
#ifdef REWIND_EPOCH
       epoch = 0;
#endif
       redrives++; cutShort = 0
     }
  od
}

/* It can take its one step in any state, so these hold in all. */
proctype Invariants() {
  d_step {
    /* A message is acknowledged at most once, and is then done for good. */
    assert(acks == (state == done));
    /* It dies at most once between redrives. */
    assert(kills == redrives + (state == dead));
    /* Every attempt failed, was cut short, is running or succeeded. */
    assert(attempts == failures + cutShort + (state == leased || state == done))
  }
}

/* When no step is left, the message has ended or the model's leases are used up: no crash strands it. */
proctype Stranded() {
  timeout -> assert(state == done || state == dead || leases == MAX_LEASES)
}

init {
  byte count;
  atomic {
    for (count : 1 .. CONSUMERS) { run Consumer() }
    run World();
    run Invariants();
    run Stranded()
  }
}
