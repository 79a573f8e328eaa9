#pragma once

const char* get_greeting(void);
