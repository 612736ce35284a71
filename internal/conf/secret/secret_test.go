package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInText(t *testing.T) {
	// Each has its secret between braces.
	for _, text := range []string{
		`OPTIONS (user 'u', password {'it\'s'}, url 'x')`, `OPTIONS ('user' 'u', 'Password' = {"x"})`, "OPTIONS (`fs.secret.key` {'x'})",
		`url 'jdbc:mysql://h/d?user=u&password={x}&ssl=1'`, `url 'jdbc:mysql://u:{p@ss}@h/d'`, `SET spark.my.token = {x y}`,
		`Filter (api_key#3 = {'x'})`, `aes_encrypt(concat(a, b), {'0123456789abcdef'})`, `SELECT tokens, 'a' FROM t WHERE note = 'no secret' OR b = 'c'`,
	} {
		want := text
		if from := strings.Index(text, "{"); from >= 0 {
			want = text[:from] + Hidden + text[strings.Index(text, "}")+1:]
		}
		assert.Equal(t, want, InText(strings.NewReplacer("{", "", "}", "").Replace(text)))
	}
}
