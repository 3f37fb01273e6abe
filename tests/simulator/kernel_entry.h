// How the simulator and generated code reach each other. Both compile this text.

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
  const unsigned long* parameter_bytes;  ///< Ends with 0.
  char* shared_begin;
  char* shared_end;
  SimulatedThread* thread;
};
