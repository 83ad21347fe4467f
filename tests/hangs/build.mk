test-needs-hangs: $(PROGRAMS)/hangs/semaphore_pools

$(PROGRAMS)/hangs/semaphore_pools: tests/hangs/programs/pools.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(PROGRAM_BASE_FLAGS) -DUSE_SEMAPHORES=true -o $@ $<

$(PROGRAMS)/hangs/static_sleeper: PROGRAM_FLAGS = -static
$(PROGRAMS)/hangs/openmp: PROGRAM_FLAGS = -fopenmp
