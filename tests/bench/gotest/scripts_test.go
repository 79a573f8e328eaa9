// The testscript library in its fastest form: one test binary that runs a whole directory in parallel.
package scripts

import (
	"flag"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var directory = flag.String("scripts", "", "the directory of scripts to run")

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: *directory})
}
