/* The protocol of core/src/scheduler/fork_deque.hpp and fork.cpp, with the bell of a helper that sleeps.
 *
 * An owner runs two forks, one after the other, in the same slot. A free worker and a helper try to steal. Each index
 * must be run once, no thief may touch a fork that has ended, and the helper may not sleep beside an open fork.
 * -DFAULT lets a robbed owner go on without waiting for the thief, which the checker must then catch. */
#define FORKS 2
#define COUNT 3

byte size, next, frame;
bool linking, subscribed;
byte rings, seen;
bool alive[FORKS];
byte runs[FORKS * COUNT];
byte shared_from[FORKS];
bool helper_asleep;

inline lock() { atomic { !linking -> linking = true } }

inline steal(won) {
  lock();
  if
  :: size > 0 ->
     atomic { first = next; next = 0 }
     if
     :: first != 0 -> fork = frame; assert(alive[fork]); shared_from[fork] = first; assert(alive[fork]); won = true
     :: else
     fi
  :: else
  fi;
  linking = false
}

active proctype owner() {
  byte fork, index, rest;
  bool claimed;
  for (fork : 0 .. FORKS - 1) {
    alive[fork] = true;
    frame = fork;
    next = 1;
    size = 1;
    if :: subscribed -> subscribed = false; rings++ :: else fi;
    /* The first unit may block for ever, so by now the helper has to know of the fork. */
    assert(!(helper_asleep && rings == seen && next != 0));
    index = 0;
    do
    :: runs[fork * COUNT + index]++;
       index++;
       if :: index == COUNT -> break :: else fi;
       rest = (index + 1 == COUNT -> 0 : index + 1);
       d_step { claimed = next == index; if :: claimed -> next = rest :: else fi }
       if
       :: claimed && rest == 0 -> size = 0
       :: claimed && rest != 0
       :: !claimed ->
#ifndef FAULT
          lock(); linking = false;
#endif
          size = 0;
          break
       fi
    od;
    /* What was stolen has become a loop, which the owner waits for. */
    if
    :: shared_from[fork] != 0 -> for (index : shared_from[fork] .. COUNT - 1) { runs[fork * COUNT + index]++ }
    :: else
    fi;
    alive[fork] = false;
    for (index : 0 .. COUNT - 1) { assert(runs[fork * COUNT + index] == 1) }
  }
}

active proctype free_worker() {
  byte first, fork, tries;
  bool won;
  for (tries : 1 .. 2) { steal(won) }
}

active proctype helper() {
  byte first, fork;
  bool won;
  do
  :: !won ->
     seen = rings;
     subscribed = true;
     if
     :: size > 0 -> if :: next != 0 -> steal(won); goto again :: else fi
     :: else
     fi;
     helper_asleep = true;
end: atomic { rings != seen -> helper_asleep = false }
again:
     skip
  :: won -> break
  od
}
