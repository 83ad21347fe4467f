# The same source with other lines and inlining, by another compiler; stripped; and static.
GATE_SERVICE := $(PROGRAMS)/gate/service
GATE_VARIANTS := $(addprefix $(GATE_SERVICE)_,rebuilt stripped static)

$(GATE_SERVICE)_rebuilt: GATE_CC = clang -DREBUILT -O3 -no-pie
$(GATE_SERVICE)_stripped: GATE_CC = $(CC) -s
$(GATE_SERVICE)_static: GATE_CC = $(CC) -static
$(GATE_VARIANTS): tests/gate/programs/service.c
	@mkdir -p $(@D)
	$(GATE_CC) -std=gnu11 $(PROGRAM_BASE_FLAGS) -o $@ $<

test-needs-gate: $(GATE_VARIANTS)
