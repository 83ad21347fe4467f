UNSANITIZED_AREAS += java
TEST_SETUP += test-jdks

.PHONY: test-jdks
test-jdks:
	@scripts/install-jdk.sh 21 $(abspath $(BUILD))/jdk/21
	@scripts/install-jdk.sh 25 $(abspath $(BUILD))/jdk/25

TOMCAT_JARS := /usr/share/java/tomcat10-embed-core.jar:/usr/share/java/jakarta-annotation-api.jar

$(PROGRAMS)/java/Scene.class: $(wildcard tests/java/programs/*.java)
	javac --release 17 -Werror -cp $(TOMCAT_JARS) -d $(@D) $^
test-needs-java: $(PROGRAMS)/java/Scene.class

$(PROGRAMS)/java/embedder: PROGRAM_FLAGS = $(JDK_CFLAGS)
