# Any JDK's headers will do: the JVM is reached through its function tables, never linked.
JDK_INCLUDE ?= $(dir $(firstword $(wildcard $(JAVA_HOME)/include/jvmti.h /usr/lib/jvm/*/include/jvmti.h)))
JDK_CFLAGS = -isystem $(JDK_INCLUDE) -isystem $(JDK_INCLUDE)/linux
SHIM_CFLAGS += $(JDK_CFLAGS)
TIDY_FLAGS += $(JDK_CFLAGS)
