CLI_VARIANTS := $(addprefix $(PROGRAMS)/cli/subject-,static address thread undefined)
test-needs-cli: $(CLI_VARIANTS)

$(CLI_VARIANTS): $(PROGRAMS)/cli/subject-%: tests/cli/programs/subject.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(PROGRAM_BASE_FLAGS) $(if $(filter static,$*),-static,-fsanitize=$*) -o $@ $<
