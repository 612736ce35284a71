package hdfs

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/gosql-engine/gosql/internal/conf"
)

// configuration is Hadoop's properties, before their variables are expanded.
type configuration map[string]string

// loadConfiguration returns those of HADOOP_CONF_DIR, with the session's spark.hadoop.* settings over them.
func loadConfiguration(settings conf.Settings) (configuration, error) {
	files := siteFiles{properties: configuration{}, final: map[string]bool{}}
	if folder := os.Getenv("HADOOP_CONF_DIR"); folder != "" {
		if err := files.readFolder(folder); err != nil {
			// Only the text is kept, or the path in HDFS would be taken for the one that is missing.
			return nil, fmt.Errorf("HADOOP_CONF_DIR cannot be read: %s", err.Error())
		}
	}
	for _, setting := range settings.Keys() {
		if key, ok := strings.CutPrefix(setting, "spark.hadoop."); ok {
			files.properties[key] = settings.Text(setting)
		}
	}
	return files.properties, nil
}

// siteFiles gathers properties. A later one replaces an earlier one, unless that is final.
type siteFiles struct {
	properties configuration
	final      map[string]bool
}

func (s siteFiles) readFolder(folder string) error {
	if _, err := os.Stat(folder); err != nil {
		return err
	}
	for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
		file := filepath.Join(folder, name)
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := s.readFile(file, 0); err != nil {
			return err
		}
	}
	return nil
}

// element is a configuration, a property, or an include with its fallback.
type element struct {
	XMLName  xml.Name
	Name     string    `xml:"name"`
	Value    string    `xml:"value"`
	Final    string    `xml:"final"`
	Included string    `xml:"href,attr"`
	Children []element `xml:",any"`
}

func (s siteFiles) readFile(file string, depth int) error {
	const deepest = 10
	if depth > deepest {
		return fmt.Errorf("%s includes itself", file)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var top element
	if err := xml.Unmarshal(text, &top); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return s.add(top, file, depth)
}

func (s siteFiles) add(e element, file string, depth int) error {
	switch name := strings.TrimSpace(e.Name); e.XMLName.Local {
	case "property":
		if e.Value != "" && !s.final[name] {
			s.properties[name], s.final[name] = e.Value, strings.TrimSpace(e.Final) == "true"
		}
	case "include":
		included := strings.TrimPrefix(e.Included, "file://")
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(file), included)
		}
		if err := s.readFile(included, depth+1); !errors.Is(err, fs.ErrNotExist) || len(e.Children) == 0 {
			return err
		}
	}
	for _, child := range e.Children {
		if err := s.add(child, file, depth); err != nil {
			return err
		}
	}
	return nil
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^{}$ ]+\}`) })

// get expands ${key}, ${env.NAME} and ${env.NAME:-default}. As in Hadoop, a variable that is not set stays as it is.
func (c configuration) get(key string) string {
	const mostRounds, longest = 20, 1 << 16 // Variables may refer to each other in a circle.
	value := c[key]
	for round := 0; round < mostRounds && len(value) < longest && strings.Contains(value, "${"); round++ {
		value = variable().ReplaceAllStringFunc(value, c.expand)
	}
	return strings.TrimSpace(value)
}

func (c configuration) expand(reference string) string {
	name := reference[len("${") : len(reference)-len("}")]
	value, ok := c[name]
	if rest, isEnv := strings.CutPrefix(name, "env."); isEnv {
		name, fallback, hasFallback := strings.Cut(rest, ":-")
		if value, ok = os.LookupEnv(name); value == "" && hasFallback {
			return fallback
		}
	}
	if !ok {
		return reference
	}
	return value
}

func (c configuration) is(key, value string) bool { return strings.EqualFold(c.get(key), value) }

func (c configuration) list(key string) []string {
	return strings.FieldsFunc(c.get(key), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
