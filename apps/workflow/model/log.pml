/*
 * The log of one run, which is enough: no run's log depends on another's. The run is a Parallel of two Tasks that retry.
 * The log stands here as its fold (src/core/fold.ts), and the replicas decide as src/core/decide.ts does, but in any
 * order. They append one event at a time, which includes all that a batch can do. Time is left out: a backoff or the run
 * may end at any moment, a call may be delayed for any time, and a living replica may be taken for dead.
 * Callbacks, catchers and the deletion of a run are not modelled.
 *
 *   spin -a log.pml && gcc -DSAFETY -o pan pan.c && ./pan
 *
 * Each of these flags to spin breaks the protocol, and the search must then fail:
 *   -DNO_CAS        an append does not name the head that it was decided on
 *   -DBLIND_CANCEL  only a cancellation's does not
 *   -DNO_TICKET     a reply counts for any claim on its branch
 *   -DEARLY_JOIN    the branches are joined once none is being called
 *   -DRESUME_ALL    a resume also reopens the branches that are done
 *   -DNO_TAKE_OVER  a dead replica's claim stands
 */

#define REPLICAS 2
#define BRANCHES 2
#define MAX_ATTEMPTS 2
/* Crashes, false suspicions, time-outs, resumes and cancellations, in any mix. */
#ifndef MAX_UPSETS
#define MAX_UPSETS 2
#endif
#define DEAD REPLICAS

mtype = {
  running, succeeded, failed, cancelled,             /* The run. `failed` stands for TimedOut too. */
  forked, ready, calling, backingOff, done,          /* Its own lane and the branches, which can also have `failed`. */
  waiting, answered,                                 /* A call. */
  Scheduled, Succeeded, Retried, Failed,             /* Events of a branch. */
  Joined, BranchFailed, RunSucceeded, RunFailed, RunCancelled, RunResumed
};

/* The fold of the log. */
mtype phase = running, root = forked;
mtype lane[BRANCHES] = ready;
byte attempt[BRANCHES], by[BRANCHES];

/* A replica's memory, which a crash clears. */
typedef Memory {
  mtype event; byte branch, eventAttempt;  /* Decided, and not yet appended. */
  mtype call[BRANCHES];
  bool isLatest[BRANCHES]                  /* The call's ticket is that of the branch's last claim. */
};
Memory at[REPLICAS];
#define me at[self]
#define rival at[1 - self]

bool isCancelAsked;
byte upsets;

/* What really happened. No decision depends on these. */
bool hasResult[BRANCHES];
bool isOvertaken[BRANCHES];  /* A claim was made while a living replica had yet to make its call for an earlier one. */
byte failures[BRANCHES];     /* Recorded since the branch was last entered. */

#define MAY_UPSET (upsets < MAX_UPSETS)
#define IS_OPEN (phase == running && root == forked)
#define HOLDS(b) (IS_OPEN && lane[b] == calling && by[b] == self)

#ifdef NO_TICKET
#define COUNTS(b) (IS_OPEN && lane[b] == calling)
#else
#define COUNTS(b) (IS_OPEN && lane[b] == calling && me.isLatest[b])
#endif

#ifdef EARLY_JOIN
#define JOINS(b) (lane[b] == done || lane[b] == backingOff)
#else
#define JOINS(b) (lane[b] == done)
#endif

#ifdef RESUME_ALL
#define REOPENS(b) (lane[b] != backingOff)
#else
#define REOPENS(b) (lane[b] == failed || lane[b] == calling)
#endif

#ifdef NO_TAKE_OVER
#define IS_ABANDONED(b) false
#else
#define IS_ABANDONED(b) (by[b] == DEAD)
#endif

#if defined(NO_CAS)
#define CONFLICTS(event) false
#elif defined(BLIND_CANCEL)
#define CONFLICTS(event) (event != RunCancelled)
#else
#define CONFLICTS(event) true
#endif

hidden byte i, b;

inline decide(what, where, which) { me.event = what; me.branch = where; me.eventAttempt = which }
inline drop(where) { me.call[where] = 0; me.isLatest[where] = false }

/* An attempt ends once, by the reply to its last claim. */
inline settle(next) {
  assert(lane[b] == calling && me.isLatest[b]);
  lane[b] = next; by[b] = 0
}

inline apply() {
  b = me.branch;
  /* A run ends once. Only a resume follows an ending, and never a success or a cancellation. */
  assert(phase == (me.event == RunResumed -> failed : running));
  if
  :: me.event == Scheduled ->
     /* A recorded step is never claimed again. */
     assert(!hasResult[b]);
     lane[b] = calling; by[b] = self; attempt[b] = me.eventAttempt;
     for (i : 0 .. REPLICAS - 1) {
       isOvertaken[b] = isOvertaken[b] || at[i].call[b] == waiting;
       at[i].isLatest[b] = false
     }
  :: me.event == Succeeded -> settle(done); hasResult[b] = true; attempt[b] = 0; failures[b] = 0
  :: me.event == Retried -> settle(backingOff); failures[b]++
  :: me.event == Failed ->
     settle(failed); failures[b]++;
     /* A step gets all its attempts and no more, however often it is taken over. */
     assert(failures[b] == MAX_ATTEMPTS)
  :: me.event == Joined ->
     /* The join comes once, and has every result. */
     assert(root == forked && hasResult[0] && hasResult[1]);
     root = done
  :: me.event == BranchFailed -> root = failed
  :: me.event == RunSucceeded -> phase = succeeded
  :: me.event == RunFailed -> phase = failed
  :: me.event == RunCancelled -> phase = cancelled
  :: me.event == RunResumed ->
     phase = running; root = forked;
     for (i : 0 .. BRANCHES - 1) {
       if
       :: REOPENS(i) -> lane[i] = ready; attempt[i] = 0; by[i] = 0; failures[i] = 0
       :: else
       fi
     }
  fi;
  /* The head has moved, so the store will refuse what the rival has decided. That is as if it had not decided yet. */
  if
  :: CONFLICTS(rival.event) -> rival.event = 0; rival.branch = 0; rival.eventAttempt = 0
  :: else
  fi
}

/* Each decision reads the log. The append is a later step. */
#define IS_IDLE (me.event == 0)
#define BRANCH_STEPS(b) \
  :: d_step { IS_IDLE && IS_OPEN && (lane[b] == ready || lane[b] == backingOff) -> decide(Scheduled, b, attempt[b] + 1) } \
  :: d_step { IS_IDLE && IS_OPEN && lane[b] == calling && IS_ABANDONED(b) -> decide(Scheduled, b, attempt[b]) } \
  :: d_step { IS_IDLE && IS_OPEN && lane[b] == calling && by[b] == 1 - self && MAY_UPSET -> \
       upsets++; decide(Scheduled, b, attempt[b]) } \
  :: d_step { IS_IDLE && COUNTS(b) && me.call[b] == answered -> decide(Succeeded, b, 0) } \
  :: d_step { IS_IDLE && COUNTS(b) && me.call[b] == answered -> decide((attempt[b] < MAX_ATTEMPTS -> Retried : Failed), b, 0) } \
  /* It has seen its own claim in the log, or that the claim no longer holds. */ \
  :: d_step { IS_IDLE && HOLDS(b) && !me.isLatest[b] -> me.call[b] = waiting; me.isLatest[b] = true } \
  :: d_step { IS_IDLE && !HOLDS(b) && me.call[b] != 0 -> drop(b) } \
  /* Only a call that was overtaken on its way can reach the function after the step's result. */ \
  :: d_step { me.call[b] == waiting -> assert(!hasResult[b] || isOvertaken[b]); me.call[b] = answered }

proctype Replica(byte self) {
end:
  do
  BRANCH_STEPS(0)
  BRANCH_STEPS(1)
  :: d_step { IS_IDLE && IS_OPEN && JOINS(0) && JOINS(1) -> decide(Joined, 0, 0) }
  :: d_step { IS_IDLE && IS_OPEN && (lane[0] == failed || lane[1] == failed) -> decide(BranchFailed, 0, 0) }
  :: d_step { IS_IDLE && phase == running && root != forked -> decide((root == done -> RunSucceeded : RunFailed), 0, 0) }
  :: d_step { IS_IDLE && phase == running && isCancelAsked -> decide(RunCancelled, 0, 0) }
  :: d_step { /* The run's time is up. */
       IS_IDLE && IS_OPEN && MAY_UPSET -> upsets++; decide(RunFailed, 0, 0)
     }
  :: d_step { IS_IDLE && phase == failed && MAY_UPSET -> upsets++; decide(RunResumed, 0, 0) }
  :: d_step { /* append. Whether or not the answer arrives, the next decision comes from the log. */
       !IS_IDLE -> apply(); decide(0, 0, 0)
     }
  :: d_step { /* A crash. The replica comes back knowing nothing, and under another name. */
       MAY_UPSET -> upsets++;
       for (i : 0 .. BRANCHES - 1) {
         drop(i);
         by[i] = (lane[i] == calling && by[i] == self -> DEAD : by[i])
       }
       decide(0, 0, 0)
     }
  od
}

proctype World() {
  do
  :: d_step { MAY_UPSET && !isCancelAsked -> upsets++; isCancelAsked = true }
  :: d_step { /* From here on, only the replicas' own work can move the run. */
       MAY_UPSET -> upsets = MAX_UPSETS
     }
  :: timeout -> break
  od;
  /* When no step is left, the run has ended: no crash strands it. */
  assert(phase != running)
}

init {
  atomic { run Replica(0); run Replica(1); run World() }
}
