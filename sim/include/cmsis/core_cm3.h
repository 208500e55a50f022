#include <pawl_cmsis.h>
