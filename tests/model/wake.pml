/* The protocol of core/src/scheduler/idle_workers.cpp, one step for each atomic operation.
 *
 * A thread makes work ready, a guest borrows a seat and gives it back, and each unit blocks its worker for ever. With as
 * many units as workers, every unit must be taken: the system may not come to rest with work beside a sleeper.
 * -DFAULT leaves out the look that follows going to sleep, which the checker must then catch. */
#define WORKERS 2

mtype = { working, searching, asleep, lent };
mtype state[WORKERS] = asleep;
short searchers = 0;
short sleepers = WORKERS;
byte ready = 0;

inline change(seat, from, to, changed) {
  atomic { changed = state[seat] == from; if :: changed -> state[seat] = to :: else fi }
}

inline wake_one() {
  i = 0;
  do
  :: i == WORKERS -> break
  :: else -> change(i, asleep, searching, ok);
     if :: ok -> searchers++; sleepers--; break :: else -> i++ fi
  od;
  atomic { i = 0; ok = false }
}

inline work_is_ready() {
  if :: sleepers > 0 -> if :: searchers <= 0 -> wake_one() :: else fi :: else fi
}

inline look() {
  if :: ready > 0 -> work_is_ready() :: else fi
}

active [WORKERS] proctype worker() {
  byte i;
  bool ok;
end_asleep:
  do
  :: state[_pid] == searching ->
     if
     :: ready > 0 ->
        change(_pid, searching, working, ok);
        if
        :: ok ->
           if
           :: atomic { ready > 0 -> ready-- }; searchers--; look(); break
           :: ready == 0 -> state[_pid] = searching
           fi
        :: else
        fi
     :: ready == 0 ->
        change(_pid, searching, asleep, ok);
        if
        :: ok -> sleepers++; searchers--;
#ifndef FAULT
           look()
#endif
        :: else
        fi
     fi
  od
}

active proctype publisher() {
  byte i, units;
  bool ok;
  do
  :: units < WORKERS -> units++; ready++; work_is_ready()
  :: else -> break
  od
}

active proctype guest() {
  byte i, seat;
  bool ok;
  select (seat : 0 .. WORKERS - 1);
  if
  :: atomic { state[seat] == asleep -> state[seat] = lent }; sleepers--
  :: atomic { state[seat] == searching -> state[seat] = lent }; searchers--; look()
  :: goto done
  fi;
  state[seat] = asleep;
  sleepers++;
  look();
done:
  skip
}

/* A worker may start out searching, as one does that has just run out of work. */
active proctype early_waker() {
  byte i;
  bool ok;
  if :: wake_one() :: skip fi
}

active proctype judge() {
  timeout -> assert(ready == 0)
}
