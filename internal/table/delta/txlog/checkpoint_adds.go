package txlog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	recordjson "github.com/gosql-engine/gosql/internal/format/record/json"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// addEncoder fills a checkpoint's add column.
type addEncoder struct {
	typ       types.DataType
	jsonStats bool
	// stats is nil unless the table asks for statistics as a struct. So are the partitions, of which there may be none.
	stats      *recordjson.Parser
	partitions []cast.Converter
}

func (l *Log) newAddEncoder(state *State) (e *addEncoder, err error) {
	e = &addEncoder{jsonStats: !strings.EqualFold(state.Configuration["delta.checkpoint.writeStatsAsJson"], "false")}
	fields := slices.Clone(addType(types.IntegerType).Fields())
	if !e.jsonStats {
		fields = fields[:addStats]
	}
	if strings.EqualFold(state.Configuration["delta.checkpoint.writeStatsAsStruct"], "true") {
		var partitions, data types.Schema
		columns := cast.StoredColumns(state.Physical())
		for _, i := range state.Partitions() {
			convert, err := cast.NewConverter(types.StringType, columns[i].Type, cast.ANSI, l.source.Settings)
			if err != nil {
				return nil, err
			}
			partitions, e.partitions = append(partitions, field(columns[i].Name, columns[i].Type)), append(e.partitions, convert)
		}
		for i, column := range columns {
			if !slices.Contains(state.Partitions(), i) {
				data = append(data, column)
			}
		}
		if len(partitions) > 0 {
			fields = append(fields, field(parsedPartitions, types.StructType(partitions...)))
		}
		fields = append(fields, field(parsedStats, statsType(data)))
		e.stats, err = l.newParser(statsType(data), "PERMISSIVE")
	}
	e.typ = types.StructType(fields...)
	return e, err
}

func (l *Log) newParser(t types.DataType, mode string) (*recordjson.Parser, error) {
	source, err := format.NewSource(map[string]string{"mode": mode}, l.source.Settings, l.source.Logger)
	if err != nil {
		return nil, err
	}
	return recordjson.NewParser(recordjson.NewOptions(source), t)
}

// encode fills a vector that has a row for each file.
func (e *addEncoder) encode(out *vector.Vector, files []*Add) error {
	fields := out.Kids
	for i, a := range files {
		fields[addPath].SetStr(i, a.Path)
		setTexts(fields[addPartitionValues], i, a.PartitionValues)
		fields[addSize].SetInt(i, a.Size)
		fields[addModificationTime].SetInt(i, a.ModificationTime)
		vector.Values[bool](fields[addDataChange])[i] = false
		if setTexts(fields[addTags], i, a.Tags); a.Tags == nil {
			fields[addTags].SetNull(i)
		}
		setVector(fields[addDeletionVector], i, a.DeletionVector)
		setText(fields[addClusteringProvider], i, a.ClusteringProvider)
		if e.jsonStats {
			setText(fields[addStats], i, a.Stats)
		}
		if e.stats == nil {
			continue
		}
		if err := e.stats.Value(fields[len(fields)-1], i, a.Stats); err != nil {
			return err
		}
	}
	for k, convert := range e.partitions {
		parsed := fields[len(fields)-2]
		texts, name := vector.Make(types.StringType, len(files)), parsed.Type.Field(k).Name
		for i, a := range files {
			setText(texts, i, *cmp.Or(a.PartitionValues[name], new("")))
		}
		if err := convert(parsed.Kids[k], texts); err != nil {
			return err
		}
	}
	return nil
}

// setText takes the empty text for NULL.
func setText(v *vector.Vector, i int, text string) {
	if text == "" {
		v.SetNull(i)
	} else {
		v.SetStr(i, text)
	}
}

func setTexts(v *vector.Vector, i int, texts map[string]*string) {
	keys, values := v.Kids[0], v.Kids[1]
	start := keys.Len
	for key, value := range texts {
		if keys.AppendStr(key); value == nil {
			values.AppendNull()
		} else {
			values.AppendStr(*value)
		}
	}
	v.EndList(i, start)
}

func setVector(v *vector.Vector, i int, deleted *DeletionVector) {
	if deleted == nil {
		v.SetNull(i)
		return
	}
	v.Kids[vectorStorageType].SetStr(i, deleted.StorageType)
	v.Kids[vectorPathOrInline].SetStr(i, deleted.PathOrInlineDv)
	if deleted.Offset == nil {
		v.Kids[vectorOffset].SetNull(i)
	} else {
		v.Kids[vectorOffset].SetInt(i, *deleted.Offset)
	}
	v.Kids[vectorSizeInBytes].SetInt(i, deleted.SizeInBytes)
	v.Kids[vectorCardinality].SetInt(i, deleted.Cardinality)
}
