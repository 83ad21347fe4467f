#include "twin.h"

DEFINE_TWIN(pollux, 2048)
