#include "twin.h"

DEFINE_TWIN(castor, 256)
