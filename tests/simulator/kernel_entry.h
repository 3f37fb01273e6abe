// The types through which the simulator and generated code call each other. Both of them compile this file.

struct SimulatedThread {
  const unsigned* thread_in_block;
  const unsigned* block_in_grid;
  const unsigned* block_threads;
  const unsigned* grid_blocks;
  void (*barrier)();
};

struct KernelEntry {
  void (*call)(void** arguments);
  unsigned most_threads;
  const unsigned long* parameter_bytes;  ///< The size of each parameter, followed by a 0.
  char* shared_begin;
  char* shared_end;
  SimulatedThread* thread;
};
